rm data/a
