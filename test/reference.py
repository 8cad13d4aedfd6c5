"""Writes docs/reference.md from what the real nodes declare once they have started."""

import ast
import inspect
import re
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from unittest import mock

from live_tools import Lab
from node_tools import scene
from swarm_tools import clips, swarm, swarm_folder

from headwise.ardrone.emulator.drone import Emulator
from headwise.messages import swarm_topics, topics
from headwise.nodes.frames_base import FramesBase
from headwise.nodes.inputs import Input
from headwise.nodes.main import NODES
from headwise.nodes.middleware import private_domain
from headwise.nodes.replay_graph import REPLAY
from headwise.nodes.room_graph import ROOM
from headwise.nodes.swarm_graph import SWARM
from headwise.values import typed_settings

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
INTRODUCTION = """# Reference

`make reference` writes this page from the declarations in the code. [nodes.md](nodes.md) and
[ros.md](ros.md) explain how the parts fit. `NAME` stands for each camera or drone. Parameters are
read at start-up, and a whole number will do for a real one.
"""
GRAPHS = {"room": ROOM, "swarm": SWARM, "replay": REPLAY}
OF_EVERY_NODE = ("/diagnostics", "/parameter_events")


class FramesWithoutTf(FramesBase):
    """All of the `frames` node's topics and parameters, wherever `tf2_ros` is missing."""

    open_tf = broadcast = look_up = lambda *_: None


def page():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(private_domain())
        stack.enter_context(mock.patch.dict(NODES, frames=f"{__name__}:FramesWithoutTf"))
        drone = stack.enter_context(Emulator(clips()[swarm().lenses[0].name]))
        examples = _examples(folder, vars(drone.settings.for_client()))
        seen = {name: [_observe(name, given) for given in examples[name]] for name in NODES}
    parameters = {
        name: {key: value for _, declared in runs for key, value in declared.items()}
        for name, runs in seen.items()
    }
    options = {name: graph.options.declarations() for name, graph in GRAPHS.items()}
    parts = [INTRODUCTION, "## Options of the graphs\n", *_shared("Option", options)]
    for name, own in options.items():
        parts += [f"### {name}.launch.py\n", _parameters("Option", own)]
    parts += ["## Parameters that several nodes have\n", *_shared("Parameter", parameters)]
    parts += ["## Nodes\n", "Each also publishes on `/diagnostics`, and follows `use_sim_time`.\n"]
    for name, runs in seen.items():
        parts.append(_section(name, [link for links, _ in runs for link in links]))
        parts += [_parameters("Parameter", parameters[name])] * bool(parameters[name])
    return "\n".join(parts)


def _shared(title, declarations):
    """Takes out of `declarations` what three or more owners declare alike, and lists it once."""
    owners = defaultdict(list)
    for owner, declared in declarations.items():
        for item in declared.items():
            owners[item].append(owner)
    groups = defaultdict(dict)
    for (key, value), names in owners.items():
        if len(names) >= 3:
            groups[tuple(names)][key] = value
            for name in names:
                del declarations[name][key]
    for names, declared in groups.items():
        yield f"Of {'all' if len(names) == len(declarations) else ', '.join(names)}:\n"
        yield _parameters(title, declared)


def _examples(folder, link):
    """For each node, sets of parameters that between them make it use every topic."""
    room = {"calibration": scene().calibration, "model": scene().model}
    from_topics = {"cameras": ["cam1", "cam2"], "model": scene().model}
    drones = {"drones": [swarm().lenses[0].name]}
    playing = {"lossless": True, "publish_clock": True}
    (folder / "lab.yaml").write_text("streams: {cam1: /dev/headwise-absent}")
    return {name: [room, from_topics] for name in NODES} | {
        "pan_classifier": [room, {**room, "lossless": True}, from_topics],
        "camera_streams": [{**room, "streams": folder / "lab.yaml"}],
        "player": [{**room, **playing, "recording": scene().bag, "publish_rig": True}],
        "recorder": [{**given, "out": folder / "out"} for given in (room, from_topics)],
        "frames": [{**from_topics, "camera_poses": True}, {**drones, "pose_frames": ["drone1=a"]}],
        "ardrone_camera": [link],
        "face_tracker": [{}],
        "face_pose": [{}],
        "face_visualizer": [{}],
        "swarm_fusion": [drones],
        "swarm_player": [{**playing, "recording": swarm_folder() / "bag"}],
        "swarm_recorder": [{**drones, "out": folder / "out"}],
    }


def _section(name, links):
    source = Path(inspect.getfile(FramesBase)).with_name(f"{name}.py")
    summary = (
        ast.get_docstring(ast.parse(source.read_text())).split("\n\n")[0].partition("node: ")[2]
    )
    meanings = _meanings(topics) | _meanings(swarm_topics)
    meanings |= {"clock": "The recording's time", "save": "Saves the model to `save_to`"}
    rows = [
        (way, f"`{topic}`", f"`{kind}`", meanings[topic.rpartition("/")[2]])
        for way, topic, kind in sorted(dict.fromkeys(links), key=lambda link: link[0])
        if way != "In" or ("Out", topic, kind) not in links
    ]
    parts = [f"### {name}\n", f"{summary[0].upper()}{summary[1:]}\n"]
    return "\n".join([*parts, _table(("", "Topic", "Type", "Content"), rows)])


def _observe(name, parameters):
    """A node's inputs, outputs and services, and its declarations of parameters."""
    with (
        mock.patch.object(Input, "__init__", autospec=True, side_effect=Input.__init__) as inputs,
        mock.patch("headwise.nodes.parameters.typed_settings", wraps=typed_settings) as declared,
        ExitStack() as stack,
    ):
        lab = Lab(stack)
        lab.start(name, *["swarm_fusion"] * (name == "swarm_recorder"), **parameters)
        node = lab.nodes[name]
        if name == "swarm_recorder":  # it subscribes once the fusion has told its parameters
            lab.until(lambda: node.inputs)
        routes = [call.args[3][0] for call in inputs.call_args_list if call.args[1] is node]
        links = [("In", _general(route.topic), route.kind.__name__) for route in routes]
        links += [
            ("Out", _general(publisher.topic_name), publisher.msg_type.__name__)
            for publisher in node.publishers
            if publisher.topic_name not in OF_EVERY_NODE
        ]
        links += [
            ("Service", service.srv_name, service.srv_type.__name__)
            for service in node.services
            if not service.srv_type.__module__.startswith(("rcl_", "type_description"))
        ]
        declarations = {}
        for kind in (call.args[0] for call in declared.call_args_list):
            for key, value in kind.declarations().items():
                if node.has_parameter(key):
                    declarations.setdefault(key, value)
        return links, declarations


def _general(topic):
    return topic if topic == "/clock" else re.sub(r"^(cam|drone)\d", "NAME", topic.lstrip("/"))


def _meanings(module):
    """The docstring that follows each constant, by the constant's value."""
    return {
        constant.value.value: text.value.value
        for constant, text in pairwise(ast.parse(inspect.getsource(module)).body)
        if isinstance(constant, ast.Assign) and isinstance(text, ast.Expr)
    }


def _parameters(title, declarations):
    rows = []
    for name, (default, declared) in declarations.items():
        unit = "" if declared.unit in ("path", "folder") else declared.unit
        allowed = ", ".join(f"`{choice}`" for choice in declared.choices)
        if declared.limits:
            allowed = "{} to {}".format(*map(_value, declared.limits))
        rows.append((f"`{name}`", f"{_value(default)} {unit}".strip(), allowed, declared.effect))
    return _table((title, "Default", "Range", "Effect"), rows)


def _value(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | tuple):
        return f"`{value}`" if value else ""
    return f"{value:.10g}"


def _table(titles, rows):
    lines = [f"| {' | '.join(row)} |" for row in (titles, *rows)]
    return "\n".join([lines[0], "|---" * len(titles) + "|", *lines[1:], ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
