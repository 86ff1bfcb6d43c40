def allocation(total, weights):
    return [total * weight // sum(weights) for weight in weights]
