# For the virtual vehicles of vda-5050-lib. The password comes from AUTHGUARD_MQTT_PASSWORD.
username: authguard
protocol: 2.0.0
maps: { map: local }
actions:
  pick: { parameters: { stationType: floor, loadType: EPAL } }
  place: { parameters: { stationType: floor, loadType: EPAL } }
