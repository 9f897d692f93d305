# dialect: 3
def main(argv):
    table = {1: 1, 2: 2, 3: 3}
    print({**table, table.pop(len(argv)): 7, **table})
    print({table.pop(2): 0, **table, 9: len(table)})
    return 0
