"""Policies, rollouts and the run log. Ray, torch and vLLM are imported only where they are used."""

from web2code_gym.training.messages import chat_messages

__all__ = ["chat_messages"]
