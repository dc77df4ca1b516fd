class MCPConfig:
    @classmethod
    def get_instance(cls):
        return cls()

    def get_tools(self):
        return []
