/* The subcommands that are part of the tuff program. argv[0] is the subcommand's name. */
#ifndef TUFF_TOOLS_COMMON_COMMANDS_H
#define TUFF_TOOLS_COMMON_COMMANDS_H

int ls_main(int argc, char **argv);
int verify_main(int argc, char **argv);
int recover_main(int argc, char **argv);
int prune_main(int argc, char **argv);
int unpack_main(int argc, char **argv);
int status_main(int argc, char **argv);
int profile_main(int argc, char **argv);
int trace_main(int argc, char **argv);
int inspect_main(int argc, char **argv);

#endif
