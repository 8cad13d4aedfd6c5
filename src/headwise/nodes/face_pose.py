"""The `face_pose` node: `face_scores` and labels in, `face_states` and `face_poses` out."""

from geometry_msgs.msg import PoseArray
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Trigger

from headwise.errors import InputError
from headwise.face.keeper import KeeperSettings, ModelKeeper
from headwise.face.pipeline import warm_up
from headwise.face.pose import FacePose
from headwise.face.settings import FacePoseSettings
from headwise.face.tables import FACE_SCORE
from headwise.messages import swarm_topics
from headwise.messages.swarm import face_poses
from headwise.nodes.base import HeadwiseNode, Shared
from headwise.nodes.inputs import Input, Route
from headwise.nodes.messages import ROS, table_from_message, table_message


class FacePoseNode(HeadwiseNode):
    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        keeping = self.settings(KeeperSettings)
        self._keeper = ModelKeeper(keeping)
        self._pose = FacePose(self._keeper.model, self.settings(FacePoseSettings))
        warm_up()
        self._states = self.output(PointCloud2, swarm_topics.FACE_STATES)
        self._poses = self.result_publisher(PoseArray, swarm_topics.FACE_POSES)
        scores, labels = swarm_topics.FACE_SCORES, swarm_topics.FACE_LABELS
        self._health = self.health("estimating")
        Input(self, scores, [Route(scores, PointCloud2)], self._on_scores)
        routes = [Route(labels, PointCloud2)]
        self._learning = Input(self, labels, routes, self._learn, optional=True).health
        self._labels_saved = 0
        self.create_service(Trigger, "~/save", self._on_save)
        self.every(keeping.save_period, self._save_changes)
        self.cleanup.callback(self._save_changes)

    def _on_scores(self, message: PointCloud2) -> None:
        """With no backlog: this is quicker than the tracker, and labels need their very frames."""
        with self._health.step():
            self._estimate(message)

    def _estimate(self, message: PointCloud2) -> None:
        states = self._pose.step(table_from_message(message, FACE_SCORE))
        self._states.publish(table_message(states, message.header.frame_id))
        if self._poses.get_subscription_count():
            self._poses.publish(face_poses(ROS, states, message.header.frame_id))
        self._learning.values["learnt"] = self._pose.labels_learnt

    def _learn(self, message: PointCloud2) -> None:
        self._pose.learn(table_from_message(message))
        self._learning.values["learnt"] = self._pose.labels_learnt

    def _save(self) -> None:
        self._keeper.save()
        self._labels_saved = self._learning.values["saved"] = self._pose.labels_learnt

    def _save_changes(self) -> None:
        if self._pose.labels_learnt > self._labels_saved:
            try:
                self._save()
            except InputError as error:
                self._learning.trouble("unsaved", error)

    def _on_save(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            self._save()
            response.success, response.message = True, str(self._keeper.path)
        except InputError as error:
            response.message = str(error)
        return response
