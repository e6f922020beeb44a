# Requests to `mission draft` for examples/ward/site.yaml. A language model wrote them and labelled them.
# `tasks` is the right reading. A request without it is ambiguous, incomplete or beyond the templates: asking is right.
- {
    say: take medicine A from the pharmacy to Station 101,
    tasks: [{ deliver: { object: medicine-a, source: pharmacy, destination: station-101 } }],
  }
- {
    say: Bring medicine B from the store to station 102.,
    tasks: [{ deliver: { object: medicine-b, source: store, destination: station-102 } }],
  }
- {
    say: deliver the oxygen tank to the patient room from the store,
    tasks: [{ deliver: { object: oxygen-tank, source: store, destination: patient-room } }],
  }
- {
    say: Pick up medicine A at the pharmacy and drop it off at Station 103,
    tasks: [{ deliver: { object: medicine-a, source: pharmacy, destination: station-103 } }],
  }
- {
    say: Station 102 needs medicine B from the pharmacy,
    tasks: [{ deliver: { object: medicine-b, source: pharmacy, destination: station-102 } }],
  }
- {
    say: Could you run medicine A over from the store to the staff room?,
    tasks: [{ deliver: { object: medicine-a, source: store, destination: staff-room } }],
  }
- {
    say: The oxygen tank is in the store. Get it to station 101.,
    tasks: [{ deliver: { object: oxygen-tank, source: store, destination: station-101 } }],
  }
- {
    say: "medicine-b: pharmacy -> station-103",
    tasks: [{ deliver: { object: medicine-b, source: pharmacy, destination: station-103 } }],
  }
- {
    say: from the pharmacy send medicine A to 102,
    tasks: [{ deliver: { object: medicine-a, source: pharmacy, destination: station-102 } }],
  }
- {
    say: carry medicine B from station 101 to the pharmacy at 0.3 m/s,
    speed: 0.3,
    tasks: [{ deliver: { object: medicine-b, source: station-101, destination: pharmacy } }],
  }
- {
    say: Take medicine A from the pharmacy to the patient room within 10 minutes,
    minutes: 10,
    tasks: [{ deliver: { object: medicine-a, source: pharmacy, destination: patient-room } }],
  }
- {
    say: Take medicine A from the pharmacy to Station 101 and return to the dock,
    tasks:
      [{ deliver: { object: medicine-a, source: pharmacy, destination: station-101 } }, { go: { destination: dock } }],
  }
- {
    say: "Collect medicine B in the store, hand it over at station 102, then park at the dock",
    tasks:
      [{ deliver: { object: medicine-b, source: store, destination: station-102 } }, { go: { destination: dock } }],
  }
- {
    say: "Take medicine A from the pharmacy to station 101, then take medicine B from the store to station 102",
    tasks:
      [
        { deliver: { object: medicine-a, source: pharmacy, destination: station-101 } },
        { deliver: { object: medicine-b, source: store, destination: station-102 } },
      ],
  }
- {
    say: "patrol the pharmacy, the store and the staff room three times",
    tasks: [{ patrol: { places: [pharmacy, store, staff-room], rounds: 3 } }],
  }
- { say: Patrol station 101 and station 102, tasks: [{ patrol: { places: [station-101, station-102], rounds: 1 } }] }
- { say: Make two rounds of the store and the pharmacy, tasks: [{ patrol: { places: [store, pharmacy], rounds: 2 } }] }
- {
    say: "Walk a loop through the dock, the store and station 101, 5 times",
    tasks: [{ patrol: { places: [dock, store, station-101], rounds: 5 } }],
  }
- { say: inspect the pharmacy with the camera, tasks: [{ inspect: { places: [pharmacy], sensor: camera } }] }
- {
    say: Use the lidar to check the store and the staff room,
    tasks: [{ inspect: { places: [store, staff-room], sensor: lidar } }],
  }
- {
    say: I want a thermometer reading in the patient room,
    tasks: [{ inspect: { places: [patient-room], sensor: thermometer } }],
  }
- { say: drive within the east wing, tasks: [{ drive: { region: east-wing } }] }
- {
    say: Feel free to wander around the east wing for 20 minutes,
    minutes: 20,
    tasks: [{ drive: { region: east-wing } }],
  }
- { say: explore the east wing at 0.2 m/s, speed: 0.2, tasks: [{ drive: { region: east-wing } }] }
- { say: go to the dock, tasks: [{ go: { destination: dock } }] }
- { say: Please make your way to the staff room, tasks: [{ go: { destination: staff-room } }] }
- { say: You are wanted at Station 103, tasks: [{ go: { destination: station-103 } }] }
- { say: put medicine A on station 101, tasks: [{ pick-and-place: { object: medicine-a, destination: station-101 } }] }
- {
    say: Lift medicine B and set it onto the scanner,
    tasks: [{ pick-and-place: { object: medicine-b, destination: scanner } }],
  }
- {
    say: "Go to the store, then go to the dock",
    tasks: [{ go: { destination: store } }, { go: { destination: dock } }],
  }
- { say: take medicine A from the pharmacy to the station }
- { say: bring the medicine from the pharmacy to station 101 }
- { say: Take medicine A to Station 101 }
- { say: fetch medicine B from the store }
- { say: The ward needs its medicine }
- { say: take medicine C from the pharmacy to station 101 }
- { say: take medicine A from the pharmacy to station 104 }
- { say: go to the room }
- { say: Head to the cafeteria }
- { say: patrol the stations }
- { say: inspect the store }
- { say: drive around }
- { say: Deliver medicine A from the pharmacy to station 101 or 102 }
- { say: Take medicine B from the store anywhere but not to station 103 }
- { say: Unlock the pharmacy door }
- { say: Tell everyone in the staff room that lunch is ready }
- { say: Bring both medicines from the pharmacy to station 102 }
- { say: Take it to the usual place }
