# From the project's root: docker build -f deploy/Dockerfile -t elokit .
FROM python:3.12-slim
COPY pyproject.toml README.md /source/
COPY src /source/src
RUN pip install --no-cache-dir '/source[postgres]' \
    && useradd --system --home-dir /data elokit \
    && install -d -o elokit -m 700 /data
USER elokit
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["elokit"]
CMD ["serve", "club.db", "--create", "--host", "0.0.0.0"]
