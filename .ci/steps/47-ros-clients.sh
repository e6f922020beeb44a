# ros-mcp, roslibpy and roslib each run a mission through the gate, on a simulated robot.
python3 -m venv .cache/ros-clients
.cache/ros-clients/bin/pip install --quiet --no-compile --prefer-binary -r test/peers/ros/requirements.txt
npm run build
npx vitest run --project peers test/peers/ros
