class RepairableException(Exception):
    pass


class InterventionException(Exception):
    pass


class HandledException(Exception):
    pass
