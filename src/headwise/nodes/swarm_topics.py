from headwise.messages.swarm_topics import *  # noqa: F403
