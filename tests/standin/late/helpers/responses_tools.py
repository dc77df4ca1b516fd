project_system_prompt = None
