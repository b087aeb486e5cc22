import csv


class Report:
    def __init__(self, path):
        with open(path, newline="") as file:
            self.orders = list(csv.DictReader(file))

    def revenue(self):
        return sum(int(order["total"]) for order in self.orders)
