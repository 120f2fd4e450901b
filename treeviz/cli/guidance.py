"""Help that lists a long command's options under headings, and names the fix for usual slips."""

import click

# A heading, and the options under it. Any other option stays under the first.
_GROUPS = {
    "Options": "",
    "Reading the tree": "index feature_names class_names left swap_sides encoding trust_pickle",
    "Rows and data": "data target row path_only columns decimal",
    "What to show": "view features details event compare root max_depth max_nodes merge",
    "Words": "title legend language formats precision wrap",
    "Page and layout": "size dpi layout direction connectors align_leaves compact pinned",
    "Style": "theme class_colors font font_size",
    "Terminal": "width charset color",
}
# Options that people try, by what other tools call them, or that only another command has.
_INSTEAD = {
    "--tree": "to pick a tree, use --index",
    "--tree-index": "to pick a tree, use --index",
    "--num-trees": "to pick a tree, use --index",
    "--language": "only draw has words in another language",
}
_FILE_OPTIONS = {"output": "a file to write goes after -o", "data": "a table goes after --data"}


class GuidedCommand(click.Command):
    allow_extra_args = True  # they are refused below, with the fix

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            extra = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if fix := _INSTEAD.get(error.option_name):
                ctx.fail(f"No such option {error.option_name}; {fix}.")
            raise
        if extra and not ctx.resilient_parsing:
            fixes = [_FILE_OPTIONS[each.name] for each in self.params if each.name in _FILE_OPTIONS]
            ctx.fail("; ".join([f"Unexpected extra argument {extra[0]!r}", *fixes]) + ".")
        return extra

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        heading_of = {name: heading for heading, own in _GROUPS.items() for name in own.split()}
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in _GROUPS}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[heading_of.get(parameter.name or "", "Options")].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
