def get_context_project_name(context):
    return context.get_data("project")
