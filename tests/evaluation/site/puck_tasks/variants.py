"""The puck task, with the features of other people's tasks that could mislead an evaluator."""

import torch
from isaaclab.managers import (
    CommandTerm,
    CommandTermCfg,
    CurriculumTermCfg,
    EventTermCfg,
    ManagerTermBase,
    RewardTermCfg,
)
from isaaclab.utils import configclass

from puck_tasks import terms
from puck_tasks.env_cfg import PuckEnvCfg


def break_half(env, env_ids):
    env.broken = torch.randperm(env.num_envs, device=env.device) < env.num_envs // 2


def arrived_unless_broken(env, tolerance_m):
    return terms.arrived(env, tolerance_m) & ~env.broken


@configclass
class UnevenCfg(PuckEnvCfg):
    """Half of the envs always time out, and the others succeed within two steps."""

    def __post_init__(self):
        super().__post_init__()
        self.events.wear = EventTermCfg(func=break_half, mode="startup")
        self.events.start.params["starts"]["distance_m"] = (0.02, 0.07)
        self.terminations.success.func = arrived_unless_broken


class Goal(CommandTerm):
    command = property(lambda self: self._goal)

    def __init__(self, cfg, env):
        super().__init__(cfg, env)
        self._goal = torch.zeros(self.num_envs, 1, device=self.device)

    def _resample_command(self, env_ids):
        self._goal[env_ids] = torch.rand_like(self._goal[env_ids])

    def _update_command(self):
        pass

    def _update_metrics(self):
        pass


@configclass
class CommandsCfg:
    goal = CommandTermCfg(class_type=Goal, resampling_time_range=(9.0, 9.0))


@configclass
class GoalCfg(PuckEnvCfg):
    """Named starts, and a goal that the command manager draws."""

    commands: CommandsCfg = CommandsCfg()


def arrived_by_luck(env, tolerance_m):
    return terms.arrived(env, tolerance_m) & (torch.rand(env.num_envs, device=env.device) < 0.5)


@configclass
class CamouflagedCfg(PuckEnvCfg):
    """Random in a term where no config shows it."""

    def __post_init__(self):
        super().__post_init__()
        self.terminations.success.func = arrived_by_luck


def tighten(env, env_ids, by):
    progress = env.common_step_counter / 100 if by == "clock" else env.termination_manager.terminated.float().mean()
    env.termination_manager.get_term_cfg("success").params["tolerance_m"] = max(0.0, 0.5 - float(progress))


@configclass
class TighteningCurriculum:
    tighten = CurriculumTermCfg(func=tighten, params={"by": "clock"})


@configclass
class TighteningCfg(PuckEnvCfg):
    """Training starts with a tolerance of 0.5 m, and ends with none."""

    curriculum: TighteningCurriculum = TighteningCurriculum()

    def __post_init__(self):
        super().__post_init__()
        self.terminations.success.params["tolerance_m"] = 0.5


def out_of_steps(env):
    return terms.time_out(env)


def arrived_at_the_end(env, tolerance_m):
    return terms.arrived(env, tolerance_m) & terms.time_out(env)


@configclass
class UnflaggedCfg(PuckEnvCfg):
    """Success is judged on the last step, and the term for the time limit lacks ``time_out=True``."""

    def __post_init__(self):
        super().__post_init__()
        self.terminations.success.func = arrived_at_the_end
        self.terminations.time_out.func, self.terminations.time_out.time_out = out_of_steps, False


def near(env):
    return terms.to_goal(env)[:, 0].abs() < 0.1


class logs_success(ManagerTermBase):
    """Tracks and logs whether the puck was ever near the goal, in the way of Isaac Lab's lift task."""

    def __init__(self, cfg, env):
        super().__init__(cfg, env)
        self._succeeded = torch.zeros(env.num_envs, dtype=torch.bool, device=env.device)

    def __call__(self, env, success_threshold):
        self._succeeded |= terms.to_goal(env)[:, 0].abs() < success_threshold
        return near(env).float()

    def reset(self, env_ids):
        self._env.extras.setdefault("log", {})["Metrics/success_rate"] = self._succeeded[env_ids].float().mean().item()
        self._succeeded[env_ids] = False


class Distances(Goal):
    """One metric is kept up to date. The other is filled in only to be logged, as the velocity command's are."""

    def __init__(self, cfg, env):
        super().__init__(cfg, env)
        self.metrics = {name: torch.zeros(self.num_envs, device=self.device) for name in ("distance", "closest")}
        self._closest = torch.full_like(self.metrics["distance"], 9.0)

    def _update_metrics(self):
        self.metrics["distance"] = terms.to_goal(self._env)[:, 0].abs()
        self._closest = torch.minimum(self._closest, self.metrics["distance"])

    def reset(self, env_ids=None):
        self.metrics["closest"][env_ids], self._closest[env_ids] = self._closest[env_ids], 9.0
        return super().reset(env_ids)


@configclass
class LoggingCfg(PuckEnvCfg):
    """Success ends nothing. An episode ends early when the puck has overshot by 0.3 m."""

    commands: CommandsCfg = CommandsCfg(goal=CommandTermCfg(class_type=Distances, resampling_time_range=(9.0, 9.0)))

    def __post_init__(self):
        super().__post_init__()
        self.terminations.success, self.terminations.overshot = None, self.terminations.success
        self.terminations.overshot.params["tolerance_m"] = -0.3
        self.rewards.arrival = RewardTermCfg(func=logs_success, weight=1.0, params={"success_threshold": 0.1})
