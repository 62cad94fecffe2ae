"""A coding agent, as far as `decide-hook` can tell."""

import json

from sidecar.hooks.main import respond


class Session:
    def __init__(self, repo, name="one"):
        self.repo = repo
        self.common = {"session_id": name, "cwd": str(repo.root), "transcript_path": None}

    def event(self, name, **fields):
        return json.dumps({**self.common, "hook_event_name": name, **fields}).encode()

    def send(self, name, **fields):
        reply = respond(self.event(name, **fields))
        assert "allow" not in (reply.get("permission"), reply.get("hookSpecificOutput", {}).get("permissionDecision"))
        return reply

    def context(self, name, **fields):
        reply = self.send(name, **fields)
        assert "systemMessage" not in reply
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def tool(self, name, path, **given):
        return self.send("PreToolUse", tool_name=name, tool_input={"file_path": str(self.repo.root / path), **given})

    def denial(self, name, path, **given):
        """Why a tool was denied, or nothing if it went through."""
        reply = self.tool(name, path, **given)
        assert "systemMessage" not in reply
        return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def stop(self, **fields):
        """Why the turn may not end, or nothing."""
        reply = self.send("Stop", **fields)
        assert "checked nothing" not in reply.get("systemMessage", "")
        return reply.get("reason", "")
