"""The agents above an agent. They may share its chat, or have their own: `parallel`'s do, and all on later hosts."""

from typing import Any

from . import internals


def superior(agent: Any) -> Any:
    """Returns the agent that this one works for, or None for the agent that the user is talking to."""
    if direct := internals.direct_superior(agent):
        return direct
    from agent import AgentContext

    parent = AgentContext.get(internals.parent_chat_id(agent.context))
    # Once the parent is idle, whoever writes in the child's chat is the user.
    return (parent.streaming_agent or parent.agent0) if parent and parent.task and parent.task.is_alive() else None


def chain(agent: Any) -> list[Any]:
    """Returns the agent and all its superiors, up to the one that has the user's message."""
    found = [agent]
    while (above := superior(found[-1])) and above not in found and hasattr(above, "loop_data"):
        found.append(above)
    return found


def depth(agent: Any) -> int:
    """Returns how many levels the agent is below the top one.

    That is its number, counted on through `parallel`, whose subordinates start again at 0.
    """
    return max(int(each.number) + steps for steps, each in enumerate(chain(agent)))


def job_id(agent: Any) -> str:
    """Returns the id of the `parallel` job that the agent runs, or ""."""
    return internals.parallel_job_id(agent.context)
