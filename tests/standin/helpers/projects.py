def get_context_project_name(context):
    return context.get_data("project")


def get_projects_parent_folder():
    return "usr/projects"


def get_project_folder(name):
    return f"usr/projects/{name}"
