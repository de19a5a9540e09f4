"""A score in words."""

from faultreel.grading.grader import Score


def explain(score: Score) -> str:
    metrics = score.metrics
    verdict = f"{'PASS' if metrics['passed'] else 'FAIL'}, graded reward {metrics['graded_reward']:g}"
    if "answer" in score.faults:
        return f"{verdict}\n{score.faults['answer']} An invalid answer scores 0 on every measure."
    lines = [verdict, *score.faults.values()]
    if "recall" in metrics:
        return "\n".join(
            [*lines, f"It has {metrics['recall']:.0%} of the causes, at a precision of {metrics['precision']:.0%}."]
        )
    if metrics["origin_correct"]:
        lines.append("The origin is right.")
    edges = f"The path has {metrics['edge_recall']:.0%} of the required edges"
    if "edge_precision" in metrics:
        edges += f", at a precision of {metrics['edge_precision']:.0%}"
    lines.append(f"{edges}. The blast radius overlaps the true one by {metrics['blast_radius_jaccard']:.0%}.")
    if metrics.get("culprit_named") is not None and "culprit" not in score.faults:
        lines.append(f"The culprit commit is {'named' if metrics['culprit_named'] else 'not named'}.")
    keyword = "a" if metrics["root_cause_keyword_match"] else "no"
    return "\n".join([*lines, f"Not scored: the root cause has {keyword} keyword."])
