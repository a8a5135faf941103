"""What the server's tests do again and again."""

import time

OPERATOR = {"Authorization": "Bearer hush"}


def begin(client, user=None):
    body, headers = ({"user": user}, OPERATOR) if user else (None, None)
    started = client.post("/dialogues", json=body, headers=headers).raise_for_status()
    return f"/dialogues/{started.json()['id']}"


def say(client, path, text):
    return client.post(f"{path}/turns", json={"text": text}).raise_for_status().json()


def talk(client, *texts, user=None, **outcome):
    path = begin(client, user)
    for text in texts:
        say(client, path, text)
    if outcome:
        client.post(f"{path}/outcome", json=outcome).raise_for_status()
    return path


def admin(client, path, **query):
    return client.get(f"/admin/{path}", params=query, headers=OPERATOR).raise_for_status().json()


def eventually(check, seconds=90):
    end = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < end
        time.sleep(0.1)
    return result


def stop(client):
    client.process.terminate()
    client.process.wait()
