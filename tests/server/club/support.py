import html
import re

from fastapi.testclient import TestClient


class Visitor(TestClient):
    """One device, which holds its token both as a cookie and for the API."""

    def __init__(self, app, token=None):
        super().__init__(app, headers={"accept": "text/html"})
        self.csrf = ""
        if token:
            self.headers["Authorization"] = f"Bearer {token}"
            self.cookies.set("elokit", token, "testserver.local")
            self.csrf = field(self.get("/sign-in"), "csrf")

    def send_form(self, path, **data):
        return self.post(path, data={"csrf": self.csrf} | data)


def field(response, name):
    found = re.search(f'(?:name|id)="{name}" value="([^"]*)"', response.text)
    return html.unescape(found[1]) if found else ""


def words(response, status=200):
    text = " ".join(html.unescape(re.sub("<[^>]*>", " ", response.text)).split())
    assert response.status_code == status, text
    return text
