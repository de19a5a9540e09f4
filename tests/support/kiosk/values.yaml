services:
  counter:
    calls: tickets
  tickets:
    calls: printer
  printer:
    spoolMs: 5
