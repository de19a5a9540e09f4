"""Graphs and charts as SVG, coloured by templates/web. The report and the dashboard both draw with these."""
