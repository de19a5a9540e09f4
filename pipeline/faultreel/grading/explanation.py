"""A score in words."""

from faultreel.grading.grader import Score


def explain(score: Score) -> str:
    metrics = score.metrics
    verdict = f"{'PASS' if metrics['passed'] else 'FAIL'}, graded reward {metrics['graded_reward']:g}"
    if "answer" in score.faults:
        return f"{verdict}\n{score.faults['answer']} An invalid answer scores 0 on every measure."
    lines = [verdict, *score.faults.values()]
    if metrics["origin_correct"]:
        lines.append("The origin is right.")
    edges = f"The path has {metrics['edge_recall']:.0%} of the required edges"
    if "edge_precision" in metrics:
        edges += f", at a precision of {metrics['edge_precision']:.0%}"
    lines.append(f"{edges}. The blast radius overlaps the true one by {metrics['blast_radius_jaccard']:.0%}.")
    unscored = f"Not scored: the root cause has {'a' if metrics['root_cause_keyword_match'] else 'no'} keyword"
    if metrics.get("culprit_named") is not None:
        unscored += f", and the culprit commit is {'named' if metrics['culprit_named'] else 'not named'}"
    return "\n".join([*lines, f"{unscored}."])
