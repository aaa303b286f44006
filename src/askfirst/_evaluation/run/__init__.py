"""Running a suite: its episodes, its budget and its place in the store."""
