def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def win(winner, loser, **facts):
    return {"sides": [{"players": [winner], "place": 1}, {"players": [loser], "place": 2}], **facts}


def ratings(client):
    return {row["player"]: round(row["rating"], 2) for row in client.get("/standings?limit=1000").json()["rows"]}
