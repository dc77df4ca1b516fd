"""Runs inside the host's process: a turn that is started by the host's own scheduler, external API or A2A worker."""

import asyncio
import json
import time
from types import SimpleNamespace

from agent import AgentContext


def scheduler(recurs):
    from helpers import task_scheduler as module

    async def run():
        texts = {"name": "chore", "system_prompt": "", "prompt": "do the task"}
        every_minute = module.TaskSchedule(minute="*", hour="*", day="*", month="*", weekday="*")
        own = {"schedule": every_minute} if recurs else {"token": "1" * 19}
        task = (module.ScheduledTask if recurs else module.AdHocTask).create(**texts, **own)
        task.context_id = task.uuid
        await tasks.add_task(task)
        await tasks.run_task_by_uuid(task.uuid)
        deadline = time.monotonic() + 60
        while (tasks._running_deferred_tasks or not tasks.get_task_by_uuid(task.uuid).last_result) and (
            time.monotonic() < deadline
        ):
            await asyncio.sleep(0.1)
        task = tasks.get_task_by_uuid(task.uuid)
        return {"state": task.state.value, "result": task.last_result}

    tasks = module.TaskScheduler.get()
    return asyncio.run(run())


def external_api(chat=""):
    from api.api_message import ApiMessage
    from flask import Flask

    with Flask("test").test_request_context("/api/api_message"):
        answer = asyncio.run(ApiMessage(None, None).process({"message": "do the task", "context_id": chat}, None))
    return [200, answer] if isinstance(answer, dict) else [answer.status_code, json.loads(answer.get_data())]


def a2a():
    from helpers.fasta2a_server import AgentZeroWorker

    states = []

    async def update_task(task_id, state, **more):
        states.append(state)

    worker = AgentZeroWorker(None, SimpleNamespace(update_task=update_task))
    asyncio.run(worker.run_task({"id": "1", "message": {"parts": [{"kind": "text", "text": "do the task"}]}}))
    return states[-1]


def model_check(preset):
    from usr.plugins.misformat_guard.helpers.admin.model_check import check_model

    status = asyncio.run(check_model("start", preset))
    while status["running"]:
        time.sleep(0.05)
        status = asyncio.run(check_model("status", preset))
    return status


def notifications():
    """Those since the last call."""
    manager = AgentContext.get_notification_manager()
    found = [item.message for item in manager.notifications if item.title == "Misformat Guard"]
    manager.clear_all()
    return found
