shapes = {"x": "rows columns"}
sizes = {"rows": (1, 4096), "columns": (1, 32768)}
values = {"x": (-100, 100)}


def ColumnMeanCustom(x):
    return x.mean(axis=0)
