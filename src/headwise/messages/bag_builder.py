"""Messages in the classes of rosbags, which give no field a default."""

from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from headwise.messages.builder import MessageBuilder

_BLANKS = {"string": "", "bool": False, "float32": 0.0, "float64": 0.0}


class BagBuilder(MessageBuilder):
    """Fields that are left out are empty or zero. `types` serialises the messages."""

    def __init__(self) -> None:
        self.types = get_typestore(Stores.ROS2_HUMBLE)

    def new(self, kind: str, **fields: Any) -> Any:
        return self._filled(kind.replace("/", "/msg/"), fields)

    def _filled(self, kind: str, fields: dict[str, Any]) -> Any:
        _, definitions = self.types.fielddefs[kind]
        blanks = {name: self._blank(*shape) for name, shape in definitions if name not in fields}
        return self.types.types[kind](**fields, **blanks)

    def _blank(self, node: Nodetype, detail: Any) -> Any:
        if node == Nodetype.NAME:
            return self._filled(detail, {})
        if node == Nodetype.BASE:
            return _BLANKS.get(detail[0], 0)
        (element_node, element), length = detail
        count = length if node == Nodetype.ARRAY else 0
        if element_node == Nodetype.BASE and element[0] != "string":
            return np.zeros(count, element[0])
        return [self._blank(element_node, element) for _ in range(count)]
