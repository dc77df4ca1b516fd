"""An agent as a new chat would have it, in a chat that is never listed or saved."""

from pathlib import Path
from typing import Any

from helpers import projects, subagents


def choices() -> dict[str, list[dict[str, str]]]:
    """Returns the projects and the agent profiles that the user can choose from."""
    listed = projects.get_active_projects_list() if Path(projects.get_projects_parent_folder()).is_dir() else []
    found = [{"key": each["name"], "label": each["title"] or each["name"]} for each in listed]
    return {"projects": found, "profiles": subagents.get_all_agents_list()}


def agent_in(project: str, profile: str, preset: str = "") -> Any:
    """Returns the agent of a new, unlisted chat with this project, profile and preset.

    Raises ValueError for a project or a profile that does not exist.
    """
    from agent import AgentContext, AgentContextType, LoopData
    from initialize import initialize_agent

    for kind, name in (("project", project), ("profile", profile)):
        if name and name not in (each["key"] for each in choices()[f"{kind}s"]):
            raise ValueError(f"That {kind} does not exist.")
    data = {"project": project or None, "chat_model_override": {"preset_name": preset} if preset else None}
    config = initialize_agent({"agent_profile": profile} if profile else None)
    context = AgentContext(config, type=AgentContextType.BACKGROUND, data=data)
    AgentContext.remove(context.id)
    context.agent0.loop_data = LoopData()
    return context.agent0
