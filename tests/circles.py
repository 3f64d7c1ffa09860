"""A contract for import-linter. Its own `acyclic_siblings` also forbids two folders to need parts of each other."""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, fields, output


class NoCircle(Contract):
    """No module imports itself by way of others, even inside a function or only for types."""

    known = fields.ListField(subfield=fields.StringField(), required=False)  # As "importer -> imported".

    def check(self, graph, verbose):
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        for importer, imported in (edge.split(" -> ") for edge in self.known or ()):
            imports.get(importer, set()).discard(imported)
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"circle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(check.metadata["circle"]))
