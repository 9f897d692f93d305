# dialect: 3
class Größe:
    def __init__(self):
        self.длина = 3


def 计算(ﬁ):
    é = [fi]
    return é[Größe().длина]  # stops: IndexError


def main(argv):
    print(计算.__name__)
    return 计算(len(argv))
