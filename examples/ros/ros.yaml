version: 1
commands:
  - { service: lamp, type: std_srvs/srv/SetBool, action: lamp, fields: { data: lit } }
sensors:
  camera:
    - { topic: camera/image_raw, type: sensor_msgs/msg/Image }
    - { topic: camera/text, type: std_msgs/msg/String, source: camera }
