# Colour fundus photos. It goes on top of any other preset.
in_channels: 3
trim_borders: true         # or many small anchors would hold nothing but the camera's black margin
