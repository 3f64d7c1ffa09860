site_name: elokit
site_description: Results in, leaderboards with reasons out.
site_dir: build/manual
strict: true
hooks: [tools/manual.py]
watch: [README.md]
extra_css: [manual.css]
use_directory_urls: false # So that the pages also open from disk.

theme:
  name: material
  font: false # Nothing is loaded from another host.
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } } # The same anchors as GitHub's.

nav:
  - Start:
      - What elokit is: index.md
      - Choose your rules: choosing.md
      - glossary.md
  - Guides:
      - guides/quiz-league.md
      - guides/club.md
      - Put a league online: guides/online.md
      - Close a chess tournament: guides/tournament.md
      - Rate an online game: guides/game-backend.md
      - guides/from-openskill.md
      - guides/best-rules.md
      - guides/chatbots.md
  - Rate a file:
      - Read your results: reading.md
      - Rate, explain and predict: commands.md
      - Use Python: python.md
      - Publish tables and a site: publishing.md
      - Count points and tables: boards.md
      - Make fair matches: matchmaking.md
  - Run a league:
      - Record and correct: league.md
      - Sports, seasons and cups: seasons.md
      - Web pages: pages.md
      - HTTP API: http.md
  - Forecast and check:
      - Fixtures, odds and head to head: forecasts.md
      - Back-test and tune: evidence.md
      - Hindsight and score-lines: hindsight.md
      - Audit a pool: audit.md
  - Rating systems:
      - Elo: elo.md
      - Chess: chess.md
      - Go, table tennis and others: other-games.md
      - Glicko and Weng-Lin: uncertainty.md
      - Online games: online.md
      - Votes and arenas: arena.md
  - Reference:
      - Commands: reference/commands.md
      - Settings and presets: reference/settings.md
      - Python: reference/python.md
  - The project:
      - accuracy.md
      - performance.md
      - large-files.md
      - Upgrading: upgrading.md
      - compatibility.md
      - architecture.md
