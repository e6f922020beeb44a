name: workshop
actions:
  work: { args: { job: name } }
approvals:
  high: { need: 2, of: [ann, bob] }
safety: { max_speed: 1.0 }
