"""Data sets as their publishers ship them. Each layout is a function from the folder to a datalist's table."""
