class PrintStyle:
    def __init__(self, **style):
        self.print = print
