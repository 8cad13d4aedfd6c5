"""The Parrot AR.Drone 2.0 as a camera: wire formats, a client and a loopback emulator."""
