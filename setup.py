"""Package metadata. It stays out of pyproject.toml, which breaks colcon's symlink builds."""

from glob import glob

from setuptools import find_packages, setup

NODE_EXECUTABLES = [
    "ardrone_camera",
    "attention",
    "camera_streams",
    "face_pose",
    "face_tracker",
    "face_visualizer",
    "frames",
    "head_features",
    "head_tracker",
    "node_group",
    "pan_classifier",
    "player",
    "recorder",
    "swarm_fusion",
    "swarm_player",
    "swarm_recorder",
    "visualizer",
]

setup(
    name="headwise",
    version="0.2.0",
    description="Where people's heads are and which way they face, in real time on a CPU",
    license="Apache-2.0",
    python_requires=">=3.10",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={
        "headwise": ["py.typed", "weights/*"],
        "headwise.nodes": ["profiles/*"],
        "headwise.report": ["assets/*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/headwise"]),
        ("share/headwise", ["package.xml"]),
        ("share/headwise/launch", glob("launch/*.launch.py")),
        ("share/headwise/config", glob("config/*") + glob("src/headwise/nodes/profiles/*")),
    ],
    install_requires=[
        "av",
        "backports.zstd; python_version < '3.14'",
        "lz4",
        "numba",
        "numpy",
        "onnxruntime",
        "opencv-python-headless<5",
        "pyyaml",
        "rich",
        "rosbags>=0.11.11",
        "rosbags-image>=0.10.4",
        "scipy",
        "tomli; python_version < '3.11'",
        "typer",
    ],
    extras_require={
        "ros": [
            "ros-rclpy[fastrtps]",
            "ros-diagnostic-msgs",
            "ros-geometry-msgs",
            "ros-rosgraph-msgs",
            "ros-sensor-msgs",
            "ros-std-srvs",
            "ros-visualization-msgs",
        ],
        "dev": [
            "colcon-bash",
            "colcon-recursive-crawl",
            "colcon-ros",
            "cvxpy",
            "filterpy",
            "hypothesis",
            "matplotlib",
            "motmetrics",
            "mypy~=2.5.0",
            "pandas",
            "playwright",
            "pytest",
            "ruff~=0.17.8",
            "scikit-learn",
            "setuptools<80",  # with later ones, colcon's --symlink-install only copies
            "threadpoolctl",
            "types-PyYAML",
        ],
        "experiments": ["matplotlib", "scikit-learn"],
        "train": ["onnx", "torch"],
    },
    entry_points={
        "console_scripts": [
            "headwise = headwise.__main__:main",
            *(f"{name} = headwise.nodes.main:main" for name in NODE_EXECUTABLES),
        ]
    },
)
