from .points_ledger import PointsLedger as PointsLedger
