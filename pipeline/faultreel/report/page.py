"""Puts the parts of a report together."""

from collections.abc import Sequence

from faultreel.recording.summary import utc_text
from faultreel.report.agent_view import read_agent_view
from faultreel.report.changes import read_commits, read_moments
from faultreel.report.drawing.charts import quantity
from faultreel.report.experiments import read_experiments
from faultreel.report.other_trouble import read_other_trouble, unrelated_entities
from faultreel.report.service_graph import ServiceGraph
from faultreel.report.story import Story
from faultreel.report.timelines import Timelines
from faultreel.report.waterfalls import Waterfalls
from faultreel.templating import render


def render_page(story: Story, index: str = "") -> str:
    """`index` is the address of the page that lists this one."""
    moments, commits = read_moments(story), read_commits(story)
    timelines = Timelines(story, moments)
    others = read_other_trouble(story, timelines)
    return render(
        "report/page.html.j2",
        story=story,
        shown=story.shown,
        index=index,
        graph=ServiceGraph(story, unrelated_entities(story, others)),
        timelines=timelines,
        experiments=read_experiments(story),
        other_trouble=others,
        waterfalls=Waterfalls(story),
        moments=moments,
        commits=commits,
        culprit=next((commit for commit in commits if commit.culprit), None),
        agent=read_agent_view(story),
        quantity=quantity,
        utc_text=utc_text,
    )


def render_index(pages: Sequence[tuple[str, Story]]) -> str:
    """Each story comes after the address of its page."""
    return render("report/index.html.j2", pages=pages, utc_text=utc_text)
