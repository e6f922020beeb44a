import { randomBytes } from 'node:crypto';
import type { Frame } from '../../protocols/ros/frames.ts';
import type { Message } from '../../protocols/ros/message.ts';
import { GOAL, STATUS } from '../../protocols/ros/names.ts';
import { stampOf } from '../../protocols/ros/telemetry.ts';

const REMEMBERED = 32;

export interface Goal {
  /** The name of its ROS action. */
  readonly action: string;
  readonly id: Frame['id'];
  readonly info: Message;
  status: number;
}

/** The planner's latest goals. They belong to no connection: ros-mcp cancels a goal on another than it sent it on. */
export class Goals {
  /** Each is called with the status topic that changed. */
  readonly listeners = new Set<(topic: string) => void>();
  readonly #goals: Goal[] = [];

  add(action: string, id: Frame['id']): Goal {
    const info = { goal_id: { uuid: randomBytes(16).toString('base64') }, stamp: stampOf(Date.now()) };
    const goal = { action, id, info, status: GOAL.executing };
    if (this.#goals.push(goal) > REMEMBERED) this.#goals.shift();
    return goal;
  }

  /** Tells listeners of a goal's new status. */
  update(goal: Goal, status: number): void {
    goal.status = status;
    for (const listener of this.listeners) listener(goal.action + STATUS);
  }

  /** Whether every goal of this id is known to be over. Clients reuse ids. */
  hasEnded(id: Frame['id']): boolean {
    const goals = this.#goals.filter((goal) => id !== undefined && goal.id === id);
    return goals.length > 0 && goals.every(({ status }) => status !== GOAL.executing);
  }

  /** An action_msgs/GoalStatusArray. */
  statusOn(topic: string): Message {
    const goals = this.#goals.filter(({ action }) => action + STATUS === topic);
    return { status_list: goals.map(({ info, status }) => ({ goal_info: info, status })) };
  }
}
