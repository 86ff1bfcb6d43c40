from .points_ledger import PointsCases as PointsCases
