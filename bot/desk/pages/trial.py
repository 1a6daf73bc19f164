"""Try it: a conversation with the bot. Its messages travel in the page's form, and none is stored."""

from aiohttp import web

from bot import community
from bot.desk.context import DESK, field_of, files_of, form_of
from bot.desk.rendering import render
from bot.diagnosis import Diagnosis
from bot.script.handout import FILE_NAME, script_source
from bot.triage import Options
from classifiers.cleaning import prepare
from classifiers.decoding import UnusableInput, check_size, decode

routes = web.RouteTableDef()
MAX_MESSAGES = 20
Turn = tuple[str, Diagnosis]


def converse(
    earlier: list[str], typed: str, logs: list[tuple[str, bytes]], offer_script: bool
) -> tuple[list[Turn], str]:
    """Each message, masked, with its response; and why the new one could not be added, if it could not."""
    messages, refusal = list(map(prepare, earlier)), ""
    try:
        check_size(len(typed))
        message = prepare("\n".join([typed, *(decode(data, name) for name, data in logs)]))
        if len(earlier) >= MAX_MESSAGES:
            refusal = f"A conversation here is limited to {MAX_MESSAGES} messages: start over."
        elif not message:
            refusal = "Paste a post or choose a log first."
        else:
            messages.append(message)
    except UnusableInput as error:
        refusal = str(error)
    conversation = community.Conversation(Options(addressed=True, offer_script=offer_script, explain=True))
    return [(message, conversation.add(message)) for message in messages], refusal


@routes.get("/try")
async def show(request: web.Request) -> web.Response:
    return await render(request, "trial.html", turns=[], refusal="", typed="")


@routes.post("/try")
async def reply(request: web.Request) -> web.Response:
    earlier = [value for value in form_of(request).getall("earlier", []) if isinstance(value, str)][:MAX_MESSAGES]
    typed, logs = field_of(request, "text"), [(log.filename, log.file.read()) for log in files_of(request, "log")]
    desk = request.app[DESK]
    turns, refusal = await desk.workers.run(converse, earlier, typed, logs, desk.options.offer_script)
    kept = typed[:100_000] if refusal else ""
    return await render(request, "trial.html", 400 if refusal else 200, turns=turns, refusal=refusal, typed=kept)


@routes.get("/script")
async def download_script(request: web.Request) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return web.Response(text=await request.app[DESK].workers.run(script_source), headers=headers)
