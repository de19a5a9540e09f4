services:
  counter:
    calls: tickets
  tickets:
    calls: printer
  printer:
    language: node
