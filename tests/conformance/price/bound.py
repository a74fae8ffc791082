"""Prints a price that no packing can beat, as HiGHS proves it.

The model has a whole number of nodes of each type, and a share of each kind of pod on them.
Only the sum of a type's nodes has to hold its pods, so every real packing is a solution.
"""

import json
import sys
from pathlib import Path
from typing import TypedDict

import highspy

# Branching is cut off by a count, so that the bound does not depend on the machine.
MOST_BRANCHES = 300
GAP = 0.0005


class Type(TypedDict):
    price: float
    room: list[int]


class Pod(TypedDict):
    count: int
    size: list[int]


def undominated(types: list[Type], pods: list[Pod]) -> list[Type]:
    """Leaves out each type that a cheaper one matches in all that the pods could use."""
    totals = [sum(pod["count"] * pod["size"][at] for pod in pods) for at in range(len(pods[0]["size"]))]
    kept: list[Type] = []
    for it in sorted(types, key=lambda it: it["price"]):
        room = [min(own, total) for own, total in zip(it["room"], totals, strict=True)]
        is_matched = any(all(a >= b for a, b in zip(other["room"], room, strict=True)) for other in kept)
        if min(room) >= 0 and not is_matched:
            kept.append({"price": it["price"], "room": room})
    return kept


def bound(types: list[Type], pods: list[Pod]) -> float:
    model = highspy.Highs()
    model.silent()
    model.setOptionValue("threads", 1)
    model.setOptionValue("mip_max_nodes", MOST_BRANCHES)
    model.setOptionValue("mip_rel_gap", GAP)
    homes: list[list[highspy.highs_var]] = [[] for _ in pods]
    for it in undominated(types, pods):
        nodes = model.addIntegral(obj=it["price"])
        held: list[tuple[Pod, highspy.highs_var]] = []
        for pod, own in zip(pods, homes, strict=True):
            fits = min(room // size for room, size in zip(it["room"], pod["size"], strict=True) if size)
            if fits:
                count = model.addVariable(ub=pod["count"])
                model.addConstr(count <= min(fits, pod["count"]) * nodes)
                own.append(count)
                held.append((pod, count))
        for at, room in enumerate(it["room"]):
            if room and held:
                model.addConstr(model.qsum(pod["size"][at] / room * count for pod, count in held) <= nodes)
    for pod, own in zip(pods, homes, strict=True):
        model.addConstr(model.qsum(own) == pod["count"])
    model.run()
    return float(model.getInfo().mip_dual_bound)


if __name__ == "__main__":
    problem = json.loads(Path(sys.argv[1]).read_text())["problem"]
    print(bound(problem["types"], problem["pods"]))
