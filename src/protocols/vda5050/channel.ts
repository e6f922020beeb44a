export interface ChannelListener {
  /** `isRetained`: the broker kept it from before the subscription, so it may be of any age. */
  message(topic: string, text: string, isRetained: boolean): void;
  /** The broker was reached, and the topics are subscribed again; or it was lost. */
  changed(isUp: boolean): void;
}

/** One party's use of an MQTT broker. */
export interface Channel {
  /** Rejects if the broker cannot be reached. */
  open(topics: readonly string[], listener: ChannelListener): Promise<void>;
  /** Nothing is queued while the broker is away, since an order must never arrive late. Says whether it left. */
  publish(topic: string, text: string, retain?: boolean): boolean;
  /** Resolves once what was published has left. */
  close(): Promise<void>;
}
