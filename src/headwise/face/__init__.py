"""Faces seen from one camera, and the swarm that their poses place."""
