RESIDENT_PERCENT = 20
FOREIGN_PERCENT = 15


def withheld(gross, resident):
    percent = RESIDENT_PERCENT if resident else FOREIGN_PERCENT
    return gross * percent // 100
