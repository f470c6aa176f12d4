"""python examples/train_with_sb3.py [STEPS]"""

import sys

from stable_baselines3 import PPO

from offing.agents import sb3
from offing.scenarios import compare, run

envs = sb3.make_vec_env(256, scenario="storm-field", forecaster="nwp")
# The course is a share of 180°, so explore in small steps, and with a speed near the full one.
model = PPO("MlpPolicy", envs, n_steps=32, batch_size=1024, n_epochs=4, learning_rate=1e-3, seed=0)
model.policy.log_std.data[0], model.policy.action_net.bias.data[1] = -2.3, 1.5
model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000)

agent = sb3.as_agent(model)
table = compare("storm-field", ["follow-route", agent], seeds=500)
print(table[["agent", "arrived", "passed", "return"]])
print(run("storm-field", seed=3, agent=agent).vessels["aurora"])
