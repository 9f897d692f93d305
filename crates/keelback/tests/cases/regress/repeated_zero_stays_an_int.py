# dialect: 3
def main(argv):
    for number in [0, 0.0, -0.0, 1]:
        print([number] * (len(argv) + 1))
    totals = [0] * (len(argv) + 1)
    totals[0] += 0.5
    print(totals)
    return 0
