"""OR-Tools CP-SAT on the benchmark's problems: JSON in, JSON out. Only the solver's own time is reported."""

import json
import sys
from collections import defaultdict
from typing import Any

from ortools.sat.python import cp_model

Json = dict[str, Any]
Choices = list[dict[int, cp_model.IntVar]]

# Each problem is solved with each of its settings, and the best result counts.
LEAN: Json = {
    "num_workers": 1,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
}
CAST_SETTINGS: list[Json] = [
    {**LEAN, "cp_model_presolve": False},
    {**LEAN, "max_presolve_iterations": 1},
    {"num_workers": 1},
]
PACK_SETTINGS: list[Json] = [
    {"num_workers": 1, "linearization_level": 2},
    {"num_workers": 8},
]


def solver(settings: Json, limit: float) -> cp_model.CpSolver:
    made = cp_model.CpSolver()
    for name, value in {**settings, "max_time_in_seconds": limit}.items():
        setattr(made.parameters, name, value)
    return made


def total(choice: dict[int, cp_model.IntVar], values: list[int]) -> cp_model.LinearExpr:
    return cp_model.LinearExpr.weighted_sum(list(choice.values()), values)


def add_relation(model: cp_model.CpModel, choices: Choices, relation: Json) -> None:
    a, b = choices[relation["a"]], choices[relation["b"]]
    if "greater" in relation:
        model.add(total(a, relation["greater"][0]) > total(b, relation["greater"][1]))
    for x, y in relation.get("forbidden", []):
        model.add_bool_or([~a[x], ~b[y]])
    if "allowed" in relation:
        # Whoever is chosen on one side needs a partner on the other.
        for side, (own, other) in enumerate([(a, b), (b, a)]):
            partners = defaultdict(list)
            for pair in relation["allowed"]:
                partners[pair[side]].append(other[pair[1 - side]])
            for entity, chosen in own.items():
                model.add_bool_or([~chosen, *partners[entity]])


def cast_model(case: Json) -> tuple[cp_model.CpModel, Choices]:
    """One Boolean for each candidate of each role."""
    model = cp_model.CpModel()
    choices = [
        {entity: model.new_bool_var("") for entity in domain}
        for domain in case["domains"]
    ]
    for choice in choices:
        model.add_exactly_one(choice.values())
    roles_of = defaultdict(list)
    for role in case["distinct"]:
        for entity, chosen in choices[role].items():
            roles_of[entity].append(chosen)
    for roles in roles_of.values():
        if len(roles) > 1:
            model.add_at_most_one(roles)
    for relation in case["relations"]:
        add_relation(model, choices, relation)
    if case["scores"]:
        model.maximize(
            sum(
                total(choice, scores)
                for choice, scores in zip(choices, case["scores"], strict=True)
            )
        )
    return model, choices


def cast(case: Json, limit: float) -> Json:
    model, choices = cast_model(case)
    fastest: Json = {"proved": False, "cast": None, "seconds": limit}
    for settings in CAST_SETTINGS:
        run = solver(settings, fastest["seconds"])
        status = run.solve(model)
        if status == cp_model.MODEL_INVALID:
            sys.exit(model.validate())
        if (
            status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
            and run.wall_time < fastest["seconds"]
        ):
            found = None
            if status == cp_model.OPTIMAL:
                found = [
                    entity
                    for choice in choices
                    for entity, chosen in choice.items()
                    if run.value(chosen)
                ]
            fastest = {"proved": True, "cast": found, "seconds": run.wall_time}
    return fastest


class Progress(cp_model.CpSolverSolutionCallback):
    def __init__(self) -> None:
        super().__init__()
        self.points: list[tuple[float, float]] = []

    def on_solution_callback(self) -> None:
        self.points.append((self.wall_time, self.objective_value))


def pack(candidates: list[tuple[int, list[int]]], limit: float) -> Json:
    model = cp_model.CpModel()
    started = {number: model.new_bool_var("") for number in range(len(candidates))}
    wanting = defaultdict(list)
    for number, (_, members) in enumerate(candidates):
        for member in members:
            wanting[member].append(started[number])
    for rivals in wanting.values():
        model.add_at_most_one(rivals)
    model.maximize(total(started, [weight for weight, _ in candidates]))
    runs, progress = [solver(settings, limit) for settings in PACK_SETTINGS], Progress()
    for run in runs:
        run.solve(model, progress)
    return {
        "bound": min(run.best_objective_bound for run in runs),
        "progress": sorted(progress.points),
    }


def main() -> None:
    request = json.load(sys.stdin)
    if "casts" in request:
        json.dump(
            [cast(case, request["limit"]) for case in request["casts"]], sys.stdout
        )
    else:
        json.dump(pack(request["candidates"], request["limit"]), sys.stdout)


if __name__ == "__main__":
    main()
