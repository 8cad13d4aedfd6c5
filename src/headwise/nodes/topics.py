from headwise.messages.topics import *  # noqa: F403
